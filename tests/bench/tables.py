"""Markdown tables, printed a row at a time."""


def table(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def text_of(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell:.3g}" if cell < 999 else f"{float(f'{cell:.3g}'):,.0f}"


def row(*cells: str | float) -> None:
    print(f"| {' | '.join(map(text_of, cells))} |", flush=True)
