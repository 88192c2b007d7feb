site_name: Test
theme: {name: mkdocs, highlightjs: false}
plugins: [ashcore]
markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - pymdownx.arithmatex: {generic: true}
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
extra: {ashcore: {math: true}}
