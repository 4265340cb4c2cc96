"""Which part of a split study is previewed."""

from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import Choice


class PartMenu(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__("Part to preview")
        self._session = session
        self.setFixedWidth(210)
        self.activated.connect(lambda: session.preview_part(self.value))
        session.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        study = self._session.study
        if not self._session.inspecting:
            self.offer((f"Showing {name}", name) for name in study.parts)
            self.select(study.part)
            self.setVisible(bool(study.parts))
