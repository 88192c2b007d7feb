site_name: Measured Game Design
site_description: Design words turned into numbers, each computed while the book was built.

hooks:
  - hooks/live_figures.py
  - hooks/preview_language.py
  - hooks/search_editions.py

plugins:
  - search:
      separator: '[\s\u200b\-]+' # jieba marks the ends of Chinese words with U+200B
  - i18n:
      languages:
        - {locale: en, name: English, default: true}
        - locale: zh
          name: 简体中文
          site_name: 可度量的游戏设计
          site_description: 把设计用语变成数字，每个数字都在构建本书时算出。由语言模型译自英文版。
          theme:
            palette:
              - media: "(prefers-color-scheme: light)"
                scheme: default
                primary: blue grey
                accent: deep orange
                toggle: {icon: material/weather-night, name: 切换到深色模式}
              - media: "(prefers-color-scheme: dark)"
                scheme: slate
                primary: blue grey
                accent: deep orange
                toggle: {icon: material/weather-sunny, name: 切换到浅色模式}
          nav_translations:
            Home: 首页
            Part I · Mechanics: 第一部分 · 机制
            Proving a fight: 证明一场战斗
            One kernel everywhere: 处处同一个内核
            Difficulty: 难度
            Loops: 回路
            Pacing: 节奏
            Chance: 随机
            Part II · Emergence: 第二部分 · 涌现
            Part III · Narrative: 第三部分 · 叙事
            Appendix: 附录
            Specs and formulas: 规格与公式
            References: 参考文献
            Index: 索引
            Every analysis: 分析一览
            The ashcore manual: ashcore手册（英文）

extra:
  ashcore:
    publish: all # the book is written to be checked, and has nothing private
    typed_numbers: true
    numbering: chapter
    math: true
    bibliography: config/references.bib
    citation_style: ieee
    print_paper: b5
    print_skip: [manual/*, results/*]

theme:
  name: material
  custom_dir: config/theme
  font: false # with no web fonts and no repo_url, the site makes no outside request
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - navigation.top
    - search.highlight
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
      accent: deep orange
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      accent: deep orange
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

extra_css: [book.css]

markdown_extensions:
  - ashcore # stops a site generator that ignores hooks, and would publish raw tags
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tabbed: {alternate_style: true}
  - pymdownx.tasklist: {custom_checkbox: true}
  - toc: {permalink: true}

validation:
  anchors: warn

nav:
  - Home: index.md
  - Part I · Mechanics:
      - Proving a fight:
          - mechanics/state-machine.md
          - mechanics/readable-output.md
          - mechanics/invariants.md
          - mechanics/solvability.md
      - One kernel everywhere:
          - mechanics/prototype.md
          - mechanics/replay.md
          - mechanics/browser-play.md
          - mechanics/same-source.md
      - Difficulty:
          - mechanics/sensitivity.md
          - mechanics/phase-transition.md
          - mechanics/robustness.md
      - Loops:
          - mechanics/feedback.md
          - mechanics/delay.md
          - mechanics/stability.md
      - Pacing:
          - mechanics/reward-pacing.md
          - mechanics/frustration.md
          - mechanics/pacing-balance.md
      - Chance:
          - mechanics/randomness.md
          - mechanics/variance.md
      - mechanics/retirement.md
  - Part II · Emergence:
      - emergence/emergence.md
  - Part III · Narrative:
      - narrative/ending-distribution.md
      - narrative/reachability.md
      - narrative/threshold.md
      - narrative/ink-crash.md
  - Appendix:
      - Specs and formulas: appendix.md
      - Every analysis: results/analyses.md
      - References: references.md
      - Index: terms.md
  - The ashcore manual:
      - manual/tutorial.md
      - manual/importing.md
      - manual/numbers.md
      - manual/cells.md
      - manual/pages.md
      - manual/maths.md
      - manual/textbooks.md
      - manual/analyses.md
      - manual/exploring.md
      - manual/charts.md
      - manual/cache.md
      - manual/slow.md
      - manual/frozen.md
      - manual/privacy.md
      - manual/reviewing.md
      - manual/publishing.md
      - manual/properdocs.md
      - manual/printing.md
      - manual/languages.md
      - manual/troubleshooting.md
      - manual/games.md
      - manual/your-game.md
      - manual/stories.md
      - manual/ink.md
      - manual/commands.md
      - manual/api.md
      - manual/architecture.md
      - manual/benchmarks.md
