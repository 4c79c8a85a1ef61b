from therapy.site.middleware import Handler


def storage_errors(get_response: Handler) -> Handler:
    return get_response
