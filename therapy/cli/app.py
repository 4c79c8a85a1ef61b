import argparse

from therapy.cli import serve
from therapy.cli.arguments import whole_number
from therapy.cli.errors import BadInput
from therapy.config import data_folder

HELP = "Run the server from a small window, and open the browser."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--demo", action="store_true", help="open a fictional caseload")
    parser.add_argument(
        "--port",
        type=whole_number(1, 65000),
        metavar="N",
        help=f"for tablets (default: {serve.PORT}, or {serve.DEMO_PORT} for the demo)",
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--add-shortcut", action="store_true", help="add it to your applications (macOS, Linux)"
    )
    instead.add_argument(
        "--quit", action="store_true", help="stop whatever runs on the data folder, and its demo"
    )


def run(args: argparse.Namespace) -> None:
    from therapy.desktop import shortcuts
    from therapy.desktop.app import App

    folder = data_folder.locate(args.data_dir, demo=args.demo)
    port = args.port or (serve.DEMO_PORT if args.demo else serve.PORT)
    app = App(folder, port, is_demo=args.demo)
    if args.add_shortcut:
        print(f"Added {shortcuts.add(app.arguments)}")
    elif args.quit:
        if not app.stop_everything():
            raise BadInput("Deftdeck is still running; quit it from its window")
    else:
        try:
            from therapy.desktop import window
        except ImportError as error:
            raise BadInput(
                "this Python has no Tk, which draws the window; install it (python3-tk on Debian, "
                "python-tk with Homebrew), or use `deftdeck serve`"
            ) from error
        window.show(app)
