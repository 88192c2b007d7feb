run: ashcore.chapters.browser_play:analyse
with:
  spec: config/ashdeck.json
tier: W
needs: [node, chromium, playwright]
inputs: [ashcore/games/web/replay.mjs]  # Python reads the rest, and hands it over
volatile: [screenshot]  # fonts differ between machines
