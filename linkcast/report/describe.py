"""A dataset's profile as plain text, for `linkcast inspect`."""

from typing import Any

from linkcast.report.wording import kind_of


def describe(profile: dict[str, Any]) -> str:
    kind = "synthetic, " * profile["synthetic"] + kind_of(profile)
    lines = [
        f"A {kind} graph of {profile['nodes']:,} nodes and {profile['links']:,} links.",
        f"Degree: median {profile['median_degree']:g}, largest {profile['max_degree']:,}.",
        f"Documents: {profile['documents']:,}. Numeric attributes: {profile['attributes']:,}.",
        "",
        *(f"{count:>12,}  {what}" for what, count in profile["counts"].items()),
        "",
        *profile["notes"],
    ]
    if profile["temporal"]:
        width = max(len("window"), *(len(window["label"]) for window in profile["windows"]))
        lines += ["", f"{'window':<{width}}  {'links':>10}  {'new links':>10}  {'nodes seen':>10}"]
        lines += [
            "{label:<{width}}  {links:>10,}  {new_links:>10,}  {nodes_seen:>10,}".format(
                width=width, **window
            )
            for window in profile["windows"]
        ]
        lines += [
            "",
            f"{profile['repeated_share']:.0%} of the snapshots' links repeat an earlier one.",
        ]
    return "\n".join(lines).strip()
