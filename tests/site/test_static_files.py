import gzip

from django.middleware.gzip import GZipMiddleware

from therapy.site.static_files import StaticFiles


def test_a_compressed_file_is_not_sent_twice(rf):
    serve = GZipMiddleware(StaticFiles())

    def ask(**headers):
        return serve(rf.get("/static/site/base.css", HTTP_ACCEPT_ENCODING="gzip", **headers))

    first, stale = ask(), ask(HTTP_IF_NONE_MATCH='W/"older"')
    for response in (first, stale):
        assert b".demo-banner" in gzip.decompress(response.getvalue())
    assert ask(HTTP_IF_NONE_MATCH=first["ETag"]).status_code == 304
