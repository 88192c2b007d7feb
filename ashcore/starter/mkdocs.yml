site_name: My book

plugins: [search, ashcore]

extra:
  ashcore:
    typed_numbers: true # warn of digits typed where a computed value should stand
    math: true # typeset $…$ and $$…$$
    numbering: book # `chapter` numbers chapters and sections, and gives "Figure 4.3"

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

markdown_extensions:
  - ashcore # stops a site generator that ignores plugins, and would publish raw tags
  - admonition
  - attr_list
  - def_list
  - footnotes: {USE_DEFINITION_ORDER: false} # numbered in order of use, as in the PDF
  - md_in_html
  - sane_lists # a list keeps the number with which it starts
  - pymdownx.details
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
  - toc: {permalink: true}
