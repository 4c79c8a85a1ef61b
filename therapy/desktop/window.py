"""The one small window. It draws `App.view`, and never waits for a server."""

import ctypes
import io
import os
import signal
import sys
import threading
import tkinter as tk
from collections.abc import Callable
from tkinter import messagebox, ttk

import segno

from therapy.backup.errors import explain
from therapy.cli.errors import BadInput
from therapy.config import data_folder
from therapy.config.running import AlreadyRunning
from therapy.desktop import shortcuts, theme
from therapy.desktop.app import App
from therapy.desktop.password import PasswordDialog
from therapy.desktop.servers import sentence

_DRAW_MILLISECONDS = 150


def show(app: App) -> None:
    """Quit ends the process. If a window is open already, this brings it forward and returns."""
    if sys.platform == "win32":
        ctypes.windll.user32.SetProcessDPIAware()  # or Windows blurs the QR code
    try:
        root = tk.Tk(className="Deftdeck")
    except tk.TclError as error:
        raise BadInput(f"cannot open a window ({error}); use `deftdeck serve`") from error
    root.withdraw()
    try:
        data_folder.create(app.folder)
        with app.window.claim():
            Window(root, app)
            root.mainloop()
    except AlreadyRunning:
        app.window.ask("open")
    except OSError as error:
        cause = f"cannot use the data folder {app.folder}: {explain(error)}"
        messagebox.showerror("Deftdeck", sentence(cause))
        raise BadInput(cause) from error


class Window:
    def __init__(self, root: tk.Tk, app: App) -> None:
        self._root, self._app = root, app
        self._title = "Deftdeck demo" if app.is_demo else "Deftdeck"
        self._logo = tk.PhotoImage(file=shortcuts.ICON.with_name("192.png"))
        self._small_logo = self._logo.subsample(max(1, round(192 / root.winfo_fpixels("36p"))))
        self._code = tk.PhotoImage()
        self._body = ttk.Frame(root)
        self._drawn: object = None
        self._work = threading.Thread(target=app.run, daemon=True)

        theme.apply(root)
        root.title(self._title)
        root.iconphoto(True, self._logo)
        root.resizable(False, False)
        root.protocol("WM_DELETE_WINDOW", self._ask_to_quit)
        root.protocol("WM_SAVE_YOURSELF", self._quit_and_wait)  # Windows is shutting down
        root.createcommand("::tk::mac::Quit", self._quit)
        root.createcommand("::tk::mac::ReopenApplication", self._come_forward)
        root.report_callback_exception = lambda _kind, error, _trace: self._report(error)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda _number, _frame: self._quit())
        self._work.start()
        self._refresh()
        root.deiconify()

    def _refresh(self) -> None:
        if not self._work.is_alive():
            os._exit(0)  # an open message box would keep Tk's loop, and an upgrade, waiting
        self._root.after(_DRAW_MILLISECONDS, self._refresh)
        if self._app.window.was_asked("open"):
            self._come_forward()
        state = (self._app.view, self._app.is_quitting, self._app.wants_tablets)
        if state != self._drawn:
            self._drawn = state
            self._draw()

    def _draw(self) -> None:
        view, old = self._app.view, self._body
        self._body = ttk.Frame(self._root, padding="16p")
        ttk.Label(
            self._body,
            text=f" {self._title}",
            image=self._small_logo,
            compound="left",
            style="Title.TLabel",
        ).pack(anchor="w")
        ttk.Frame(self._body, width=theme.WIDTH).pack()
        if self._app.is_quitting:
            self._say("Backing up and closing…")
        else:
            if view.problem:
                self._say(f"Deftdeck is not running. {view.problem}", "Problem.TLabel")
                self._button("Try again", self._app.try_again, "Main.TButton")
                if view.may_start_over:
                    self._button("Restore a backup", self._start_over)
            elif view.url:
                self._draw_running()
            else:
                self._say("Starting… Your browser opens when it is ready.")
            self._draw_footer()
        old.destroy()
        self._body.pack()

    def _draw_running(self) -> None:
        view = self._app.view
        self._say("Leave this window open, or minimize it.", "Muted.TLabel")
        self._button(f"Open {self._title}", self._app.open_browser, "Main.TButton")
        if view.demo_password:
            self._say(f"Sign in as demo, with the password {view.demo_password}")
        self._rule()
        is_on, switch = self._app.wants_tablets, ttk.Frame(self._body)
        switch.pack(fill="x", pady=("8p", 0))
        # A server that was started in a terminal may serve them, whatever she chose here.
        state = "Tablets: on" if is_on or view.tablet_address is not None else "Tablets: off"
        ttk.Label(switch, text=state, style="Heading.TLabel").pack(side="left")
        ttk.Button(
            switch,
            text="Turn off" if is_on else "Turn on",
            command=lambda: self._app.want_tablets(not is_on),
        ).pack(side="right")
        if view.tablet_problem:
            self._say(f"Tablets cannot connect. {view.tablet_problem}", "Problem.TLabel")
            self._button("Try again", self._app.try_again)
        elif view.tablet_address:
            self._draw_code(view.tablet_address)
            if view.setup_code:
                self._say(f"If it asks for a set-up code: {view.setup_code}")
        elif view.tablet_address == "":
            self._say("This computer is on no network. Join the tablet’s wifi.", "Problem.TLabel")
        elif is_on:
            self._say("Turning on… If the firewall asks, allow it.", "Muted.TLabel")
        else:
            self._say("Only this computer can open Deftdeck.", "Muted.TLabel")
        if view.backup and not self._app.is_demo:
            self._rule()
            self._say(view.backup, "Problem.TLabel" if view.backup_warns else "TLabel")

    def _draw_code(self, address: str) -> None:
        picture, code = io.BytesIO(), segno.make_qr(address)
        scale = int(self._root.winfo_fpixels("125p") / code.symbol_size()[0])
        code.save(picture, kind="png", scale=scale)
        self._code = tk.PhotoImage(data=picture.getvalue())
        self._say("To set up a tablet, point its camera here.", "Muted.TLabel")
        ttk.Label(self._body, image=self._code).pack(pady="4p")
        ttk.Button(
            self._body,
            text="Addresses and fingerprint",
            command=lambda: messagebox.showinfo(self._title, self._app.view.tablet_details),
            style="Link.TButton",
        ).pack()

    def _draw_footer(self) -> None:
        self._rule()
        footer = ttk.Frame(self._body)
        footer.pack(fill="x", pady=("8p", 0))
        ttk.Button(footer, text="Quit", command=self._ask_to_quit).pack(side="right", anchor="s")
        if self._app.is_demo or not self._app.view.url:
            return
        links: dict[str, Callable[[], object]] = {"Try the demo": self._app.open_demo}
        if self._app.view.admins:
            links["Forgot your password?"] = self._reset_password
        if self._app.view.may_start_over:
            links["Restore a backup"] = self._start_over
        if (shortcut := shortcuts.place()) and not shortcut.exists():
            links["Add to my applications"] = self._add_shortcut
        for words, action in links.items():
            ttk.Button(footer, text=words, command=action, style="Link.TButton").pack(anchor="w")

    def _say(self, words: str, style: str = "TLabel") -> None:
        label = ttk.Label(self._body, text=words, style=style, wraplength=theme.WIDTH)
        label.pack(anchor="w", pady=("8p", 0))

    def _button(self, words: str, action: Callable[[], object], style: str = "TButton") -> None:
        button = ttk.Button(self._body, text=words, command=action, style=style)
        button.pack(fill="x", pady=("10p", 0))

    def _rule(self) -> None:
        ttk.Frame(self._body, height=1, style="Rule.TFrame").pack(fill="x", pady=("10p", 0))

    def _come_forward(self) -> None:
        self._root.deiconify()
        self._root.lift()
        self._app.open_browser()

    def _reset_password(self) -> None:
        first, *others = self._app.view.admins
        if others:
            messagebox.showinfo(self._title, "Ask an admin to reset your password, under Clinic.")
        else:
            PasswordDialog(self._root, first)

    def _start_over(self) -> None:
        question = (
            "Deftdeck will set what it holds now aside, in its backups folder, and open the "
            "welcome page. Choose “Restore a backup” there. Go on?"
        )
        if messagebox.askokcancel(self._title, question, default=messagebox.CANCEL):
            self._app.start_over()

    def _add_shortcut(self) -> None:
        shortcuts.add(self._app.arguments)
        self._draw()
        messagebox.showinfo(self._title, "Deftdeck is now among your applications.")

    def _ask_to_quit(self) -> None:
        warning = "Tablets keep their taps, and send them when you open Deftdeck again. Quit now?"
        if not self._app.view.tablet_address or messagebox.askokcancel(self._title, warning):
            self._quit()

    def _quit(self) -> None:
        self._app.is_quitting = True

    def _quit_and_wait(self) -> None:
        self._quit()
        self._work.join()

    def _report(self, error: BaseException) -> None:
        cause = str(error) if isinstance(error, BadInput) else explain(error)
        messagebox.showerror(self._title, f"That did not work. {sentence(cause)}")
