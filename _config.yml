# `riskbook build` runs the chapters, then renders them with these settings. So does `jupyter-book build .`.
title: riskbook
description: Does a new predictor help, and does a model travel?
author: the riskbook contributors
copyright: "2027"
only_build_toc_files: true
execute:
  execute_notebooks: "off"
parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, linkify, substitution]
sphinx:
  extra_extensions:
    - riskbook.book.publishing.extension
    - riskbook.book.direct_build
    - riskbook.cli.reference
    - sphinx_exercise
    - sphinx_multitoc_numbering
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  config:
    language: en
    html_static_path: [book/_static]
    html_css_files: [book.css, print.css]
    mathjax_path: mathjax/tex-svg-full.js
    html_context: {default_mode: auto}
    html_js_files: [book.js]
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      search_bar_text: Search
      use_fullscreen_button: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    myst_heading_anchors: 3
    nb_merge_streams: true
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_custom_sections: [[Attributes, params_style]]
    napoleon_use_param: false
    napoleon_use_rtype: false
    default_role: code
    suppress_warnings: [myst.domains]
