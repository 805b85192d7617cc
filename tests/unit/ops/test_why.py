"""The advice that `why` gives can be followed as it is written."""

import shlex

import typer.main

from crawler.cli.main import build_app
from crawler.config import clock
from crawler.ops.why.ads import replay_command


def test_the_advised_replay_is_a_whole_command_whose_window_holds_the_ad():
    first_seen = clock.now()
    _, name, *arguments = shlex.split(replay_command("hk", "harbour", first_seen))

    given = typer.main.get_command(build_app(name)).commands[name].make_context(name, arguments).params

    assert (given["region"], given["site"]) == ("hk", "harbour")
    assert given["since"] <= clock.iso(first_seen) < given["until"]
