import gzip


def test_a_compressed_file_is_not_sent_twice(db, client):
    def ask(**headers):
        return client.get("/static/site/base.css", HTTP_ACCEPT_ENCODING="gzip", **headers)

    first, stale = ask(), ask(HTTP_IF_NONE_MATCH='W/"older"')
    for response in (first, stale):
        assert b".demo-banner" in gzip.decompress(response.getvalue())
    assert ask(HTTP_IF_NONE_MATCH=first["ETag"]).status_code == 304
