# In the repository's settings, under Pages, choose GitHub Actions as the source.
name: Publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # for `diff`, and to tell whether git has deleted a frozen result's data
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/cache@v5
        with:
          path: .ashcore
          key: ashcore-${{ github.sha }}
          restore-keys: ashcore-
      - run: pip install -r requirements.txt
      - name: Install Pandoc if the book has citations
        run: if grep -q bibliography mkdocs.yml; then sudo apt-get update && sudo apt-get install --yes pandoc; fi
      # For code that is slow or reads private data, run `ashcore freeze` and commit config/frozen/.
      - run: ashcore freeze --check
      - name: Say what the pull request changes in the book
        if: github.event_name == 'pull_request'
        continue-on-error: true # the base may be stale, and the build below judges the change
        run: ashcore diff HEAD^ --markdown >> "$GITHUB_STEP_SUMMARY"
      - run: mkdocs build --strict
      - run: ashcore verify site --skip-frozen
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
