# A glob picks up new files by itself. A page that two entries match goes with the first.
format: jb-book
root: book/intro
parts:
  - caption: "Part I: does a new predictor help?"
    numbered: 1
    chapters:
      - glob: chapters/0[1-5]-*
  - caption: "Part II: does a model travel?"
    numbered: 1
    chapters:
      - glob: chapters/0[6-9]-*
      - glob: chapters/10-*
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
  - caption: Manual
    chapters:
      - glob: book/manual/quick*
      - glob: book/manual/building
      - glob: book/manual/*
