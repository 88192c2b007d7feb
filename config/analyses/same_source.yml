run: ashcore.chapters.same_source:analyse
with:
  spec: config/ashdeck.json
  scripts: 200  # for each spec
tier: W
needs: [node, chromium, playwright]
inputs: [ashcore/games/web/replay.mjs]  # Python reads the rest, and hands it over
