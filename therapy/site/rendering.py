from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Gives every form the same labels, help and errors."""

    form_template_name = "site/form.html"
    field_template_name = "site/field.html"
