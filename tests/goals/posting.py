from django.forms import MultiWidget


def as_opened(browser, url):
    """What a browser would send from the form at `url`, untouched."""
    data = {}
    for field in browser.get(url).context["form"]:
        value, widget = field.value(), field.field.widget
        if isinstance(widget, MultiWidget):
            for index, part in enumerate(widget.decompress(value)):
                data[f"{field.name}_{index}"] = "" if part is None else part
        elif not field.field.disabled and value is not None:
            data[field.name] = value
    return data
