"""The fields that say where a database is."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QRegularExpression, Signal
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets import Address
from gui_importer.ui import dialogs
from gui_importer.ui.widgets import Choice, across, button, form, holder, tip

USUAL_PORTS = {"mysql": "3306", "postgresql": "5432"}


class ConnectionForm(QWidget):
    edited = Signal()
    submitted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._has_keyring = False
        self._filled: Address | None = None
        self.family = Choice(self._family_chosen)
        self.family.offer({"mysql": "MySQL / MariaDB", "postgresql": "PostgreSQL", "sqlite": tr("SQLite file")})
        self.host, self.port, self.database = self._field("localhost"), self._field(), self._field()
        self.user, self.password, self.file = self._field(), self._field(), self._field()
        self.ca_file = self._field(tr("Optional"))
        self.port.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{0,5}"), self))
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.ca_file.setToolTip(tip(tr("With a CA file, the server's certificate and host name are always verified.")))
        self.remember = QCheckBox(tr("&Remember password"))
        self.remember.setToolTip(tip(tr("It is kept in the system's keyring, and used when this field is left empty.")))
        ca_row = self._browsable(self.ca_file, tr("Choose a CA file"), tr("Certificates (*.pem *.crt *.cer)"))
        self._file_row = self._browsable(
            self.file, tr("Choose a database"), tr("SQLite (*.db *.sqlite *.sqlite3 *.db3)")
        )
        self._server_rows = [self.host, self.port, self.database, self.user, self.password, ca_row]
        self._form = form(
            (tr("&Kind"), self.family),
            (tr("Fi&le"), self._file_row),
            (tr("H&ost"), self.host),
            (tr("&Port"), self.port),
            (tr("&Database"), self.database),
            (tr("&User"), self.user),
            (tr("Pass&word"), self.password),
            ("", self.remember),
            (tr("C&A file"), ca_row),
        )
        self.setLayout(self._form)
        self._arrange()

    def address(self) -> Address:
        if self.family.value() == "sqlite":
            if not self.file.text().strip():
                raise Refused(tr("Choose the database file first."))
            return Address.build("sqlite", database=self.file.text().strip())
        address = Address.build(
            self.family.value(),
            self.host.text().strip() or "localhost",
            int(self.port.text()) if self.port.text() else None,
            self.database.text().strip(),
            self.user.text().strip(),
            self.password.text(),
            self.ca_file.text().strip(),
        )
        # A URL's options, such as sslmode, have no field here, and must not be lost on the way through the form.
        filled = self._filled
        same_server = filled and (filled.family, filled.host or "localhost") == (address.family, address.host)
        return replace(address, options=filled.options) if filled and same_server else address

    def fill(self, address: Address) -> None:
        self._filled = address
        self.family.choose(address.family)
        if address.family == "sqlite":
            self.file.setText(address.database)
        else:
            self.host.setText(address.host or "")
            self.port.setText(str(address.port or ""))
            self.database.setText(address.database or "")
            self.user.setText(address.user or "")
            self.password.setText(address.password or "")
            self.ca_file.setText(str(address.ca_file or ""))
        self._arrange()

    def is_blank(self) -> bool:
        return not any(field.text() for field in (self.file, self.host, self.database, self.user, self.password))

    def offer_keyring(self, there_is_one: bool) -> None:
        self._has_keyring = there_is_one
        self._arrange()

    def _field(self, placeholder: str = "") -> QLineEdit:
        field = QLineEdit()
        field.setPlaceholderText(placeholder)
        field.textEdited.connect(lambda: self.edited.emit())
        field.returnPressed.connect(self.submitted)
        return field

    def _browsable(self, field: QLineEdit, title: str, kind: str) -> QWidget:
        def chosen(path: Path) -> None:
            field.setText(str(path))
            self.edited.emit()
            if field is self.file:
                self.submitted.emit()

        row = holder(across(field, button(tr("Browse…"), lambda: dialogs.choose_file(self, title, kind, chosen))))
        row.setFocusProxy(field)
        return row

    def _family_chosen(self) -> None:
        self._arrange()
        self.edited.emit()

    def _arrange(self) -> None:
        server = self.family.value() != "sqlite"
        for row in self._server_rows:
            self._form.setRowVisible(row, server)
        self._form.setRowVisible(self.remember, server and self._has_keyring)
        self._form.setRowVisible(self._file_row, not server)
        self.port.setPlaceholderText(USUAL_PORTS.get(self.family.value(), ""))
