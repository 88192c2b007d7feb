"""Lists typical porting mistakes, each as a text replacement in the JavaScript kernel."""

from ashcore.errors import InputError
from ashcore.games.web.inline import KERNEL, web_file

SLIPS = {
    "32-bit product": ("(state * MULTIPLIER)", "((state * MULTIPLIER) >>> 0)"),
    "HP clamped": ("state.enemyHp - card.damage", "Math.max(0, state.enemyHp - card.damage)"),
    "block kept": ("playerHp, block: 0 }", "playerHp }"),
    "no win at 0 HP": ("enemyHp <= 0", "enemyHp < 0"),
    "one turn more": ("turn >= params.turnLimit", "turn > params.turnLimit"),
    "ASCII only": (
        "new TextEncoder().encode(canonicalText(state))",
        "[...canonicalText(state)].map((char) => char.charCodeAt(0))",
    ),
}


def kernel_with(slip: str) -> str:
    """Return the source of the JavaScript kernel with the mistake named `slip` put in."""
    right, wrong = SLIPS[slip]
    kernel = web_file(KERNEL)
    if kernel.count(right) != 1:
        raise InputError(f"{KERNEL} should hold '{right}' once; update '{slip}' in {__name__}")
    return kernel.replace(right, wrong)
