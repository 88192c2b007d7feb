site_name: Format one
theme: {name: mkdocs, highlightjs: false}
plugins: [ashcore]
