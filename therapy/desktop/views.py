from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from therapy.accounts import setup_code
from therapy.accounts.models import User
from therapy.config import running


@login_not_required
@require_POST
def try_demo(request: HttpRequest) -> HttpResponse:
    """For the first page. Only this computer's own browser may have the window open it."""
    if User.objects.exists():
        return redirect("login")
    is_local = not setup_code.is_needed(request)
    window = running.Running(settings.DATA_DIR, running.WINDOW)
    if is_opening := is_local and window.is_running():
        window.ask("demo")
    context = {"is_opening": is_opening, "under_app": running.under_app()}
    return render(request, "desktop/demo.html", context)
