from django.urls import path

from therapy.notes import views

urlpatterns = [
    path("visits/<uuid:participant_id>/note/", views.signed_note, name="note"),
    path("phrases/", views.phrases, name="phrases"),
    path("phrases/<uuid:phrase_id>/remove/", views.remove_phrase, name="phrase-remove"),
]
