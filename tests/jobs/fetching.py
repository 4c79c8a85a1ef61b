"""In tests a job is done by the time that the form which starts it is answered."""


def made(browser, url, data=None):
    """Sends a form that makes a file, and gives that file's bytes."""
    return downloaded(browser, url, data).getvalue()


def downloaded(browser, url, data=None):
    job = browser.post(url, data, follow=True).context["job"]
    assert job.file_url, job.message
    return browser.get(job.file_url)
