"""The steps of an import in the browser: a file or pasted cells, its columns, the date order.

An importer describes itself with an `Importer`, and its one view returns
`run_import(request, importer)`; see `steps.py`. Its `proceed(step)` is then, in outline:

    if step.previewed is not None:                  # she tapped Import
        try:
            source = services.import_...(sheet=step.sheet, order=step.order, previewed=...)
            return step.finish(source, "Results imported: ...")
        except PlanChanged:
            step.say_records_changed()
    plan = plan_import(step.sheet, user=step.request.user, order=step.order)
    return step.render("exchange/results/preview.html", {"plan": plan})

It lets BadFile and OrderUnknown through: they become the problems page and the question.

Templates extend `exchange/page.html`. The first page includes `exchange/source_form.html` and
`exchange/recent.html`. The preview's form has the attribute `data-progress`, and includes
`exchange/carried.html`, a hidden field `previewed` with the plan's fingerprint, and
`exchange/busy.html`; outside that form it includes `exchange/columns_read.html`.
"""
