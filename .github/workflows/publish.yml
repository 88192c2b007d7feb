name: Publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest # it has Node and a Chromium
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: .ashcore
          key: ashcore-${{ github.sha }}
          restore-keys: ashcore-
      - run: sudo apt-get update && sudo apt-get install --yes pandoc
      - run: pip install -c constraints.txt -e '.[book]'
      - run: mkdocs build --strict
      - run: ashcore verify site
      - run: sudo apt-get install --yes fonts-noto-cjk
      - run: ashcore pdf -o site/book.pdf
      - run: ashcore epub -o site/book.epub
      - run: ashcore pdf --language zh -o site/zh/book.pdf
      - run: ashcore epub --language zh -o site/zh/book.epub
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
