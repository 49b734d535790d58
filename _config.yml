# `riskbook build` runs the chapters, then renders them with these settings. It loads every book/*.bib.
title: riskbook
author: the riskbook contributors
copyright: "2027"
only_build_toc_files: true
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, linkify, substitution]
launch_buttons:
  binderhub_url: ""
sphinx:
  extra_extensions:
    - riskbook.book.extension
    - sphinx_exercise
    - sphinx_multitoc_numbering
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  config:
    language: en
    html_static_path: [book/_static]
    html_css_files: [book.css, print.css]
    mathjax_path: mathjax/tex-svg-full.js
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_typehints: none
    autodoc_member_order: bysource
    suppress_warnings: [myst.domains]
