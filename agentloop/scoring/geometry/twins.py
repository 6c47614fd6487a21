"""Pairs the elements of a lowered tree with those of the browser's page of the same drawing."""

from agentloop.render.tree import Element

NUMBER = "data-agentloop-number"


def number_elements(root: Element) -> None:
    """Call it before either tree is made."""
    for number, element in enumerate(root.iter("*")):
        element.set(NUMBER, str(number))


class Twins:
    def __init__(self, page: Element) -> None:
        self._on_page = {_address(element): element for element in page.iter("*") if element.get(NUMBER)}

    def of(self, element: Element) -> Element | None:
        """Or else that of its nearest ancestor: the page may have kept a <use> that lowering opened up."""
        numbered = (each for each in (element, *element.iterancestors()) if each.get(NUMBER))
        twins = (self._on_page.get(_address(each)) for each in numbered)
        return next((each for each in twins if each is not None), None)


def _address(element: Element) -> tuple[str, ...]:
    """The same in both trees, and different for each copy that a <use> makes."""
    return tuple(number for each in (element, *element.iterancestors()) if (number := each.get(NUMBER)))
