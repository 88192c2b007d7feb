site_name: Format one
theme: {name: mkdocs, highlightjs: false}
plugins: [ashcore]
extra: {ashcore: {notebooks: ['*.ipynb']}}
