"""The dialog in which the only admin chooses a new password."""

import tkinter as tk
from tkinter import messagebox, ttk

from therapy.cli.errors import BadInput
from therapy.desktop import theme
from therapy.desktop.servers import sentence


class PasswordDialog(tk.Toplevel):
    def __init__(self, root: tk.Tk, username: str) -> None:
        super().__init__(root, background=theme.PAPER)
        self.title("Choose a new password")
        self.transient(root)
        self.resizable(False, False)
        self.geometry(f"+{root.winfo_rootx() + 20}+{root.winfo_rooty() + 20}")
        body = ttk.Frame(self, padding="16p")
        body.pack()
        words = (
            f"Your user name is {username}. A new password signs you out everywhere, and removes "
            "your authenticator app if you have one. The audit trail records it."
        )
        ttk.Label(body, text=words, wraplength=theme.WIDTH).pack(anchor="w")
        self._typed = []
        for label in ("New password", "New password again"):
            ttk.Label(body, text=label).pack(anchor="w", pady=("10p", "2p"))
            self._typed.append(ttk.Entry(body, show="•", font="TkDefaultFont"))
            self._typed[-1].pack(fill="x")
        self._problem = ttk.Label(body, style="Problem.TLabel", wraplength=theme.WIDTH)
        self._problem.pack(anchor="w", pady="6p")
        save = ttk.Button(body, text="Save the password", command=self._save, style="Main.TButton")
        save.pack(side="left")
        ttk.Button(body, text="Cancel", command=self.destroy).pack(side="right")
        self.bind("<Return>", lambda _event: self._save())
        self.bind("<Escape>", lambda _event: self.destroy())
        self.wait_visibility()
        self.grab_set()
        self._typed[0].focus_force()

    def _save(self) -> None:
        from django.db import connections

        from therapy.desktop import status

        password, again = (entry.get() for entry in self._typed)
        try:
            if password != again:
                raise BadInput("the two passwords differ")
            done = status.let_admin_back_in(password)
        except BadInput as error:
            self._problem.configure(text=sentence(str(error)))
        else:
            self.destroy()
            messagebox.showinfo("Deftdeck", done)
        finally:
            connections.close_all()  # Windows cannot move a file that is open
