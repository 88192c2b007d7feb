run: ashcore.chapters.replay:analyse
with:
  spec: config/ashdeck.json
  scripts: 200  # for each spec
tier: P
needs: [node]
inputs: [ashcore/games/web/replay.mjs]  # Python reads the rest, and hands it over
