# A glob picks up new files by itself. A page that two entries match goes with the first.
format: jb-book
root: book/intro
parts:
  - caption: "Part I: does a new predictor help?"
    numbered: 1
    chapters:
      - glob: chapters/0[1-5]*
  - caption: "Part II: does a model travel?"
    numbered: 1
    chapters:
      - glob: chapters/0[6-9]*
      - glob: chapters/10[-a-z]*
  - caption: "Part III: beyond the papers"
    numbered: 1
    chapters:
      - glob: chapters/[0-9]*
  - caption: How close is the reproduction?
    chapters:
      - glob: chapters/scorecard
      - glob: chapters/errata
      - glob: chapters/assumptions
      - glob: chapters/*
  - caption: Guides
    chapters:
      - glob: book/which-measure
      - glob: book/glossary
      - glob: book/notation
      - glob: book/teaching
      - glob: book/references
      - glob: book/*
  - caption: The software
    chapters:
      - glob: book/manual/index
        sections:
          - glob: book/manual/quick-start
          - glob: book/manual/input
          - glob: book/manual/analysis
          - glob: book/manual/centres
          - glob: book/manual/formulas
          - glob: book/manual/missing-data
          - glob: book/manual/measures
          - glob: book/manual/report
          - glob: book/manual/model-file
          - glob: book/manual/equations
          - glob: book/manual/guidelines
          - glob: book/manual/from-r-and-sas
          - glob: book/manual/breast-cancer-models
          - glob: book/manual/person-years
          - glob: book/manual/building
          - glob: book/manual/sweeps
          - glob: book/manual/synthetic-whs
          - glob: book/manual/writing
          - glob: book/manual/commands
          - glob: book/manual/python
          - glob: book/manual/chapter-api
          - glob: book/manual/limits
          - glob: book/manual/accuracy
          - glob: book/manual/speed
          - glob: book/manual/*
