import pkgutil

from typer.testing import CliRunner

from crawler.cli import commands
from crawler.cli.main import build_app


def test_help_shows_each_command_once_with_those_of_nutch_apart():
    text = CliRunner().invoke(build_app(), ["--help"]).stdout
    ours, _, nutch = text.partition("From Nutch and Web-Harvest:")
    for module in pkgutil.iter_modules(commands.__path__):
        assert text.count(f"\n  {module.name.replace('_', '-')} ") == 1
    assert "  readdb " in nutch and "  run " in ours
