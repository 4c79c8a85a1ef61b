from django.urls import path, register_converter

from therapy.schedule import one_offs
from therapy.schedule.forms import DayConverter
from therapy.schedule.views import calendar, mandates, occurrence, planner, slots, week

register_converter(DayConverter, "day")

_CLOSURE = "schedule/closures/<uuid:closure_id>/"
_ONE = "schedule/<uuid:slot_id>/<day:planned_on>/"

urlpatterns = [
    path("schedule/", week.week, name="schedule"),
    path("schedule/<day:day>/", week.week, name="schedule-week"),
    path("schedule/plan/", planner.plan, name="schedule-plan"),
    path("schedule/add/", slots.add, {"once": False}, name="slot-add"),
    path("schedule/add-once/", slots.add, {"once": True}, name="slot-add-once"),
    path("schedule/<uuid:slot_id>/change/", slots.change, name="slot-change"),
    path("schedule/<uuid:slot_id>/end/", slots.stop, name="slot-end"),
    path(_ONE, occurrence.page, name="occurrence"),
    path(f"{_ONE}cancel/", occurrence.apply, {"change": one_offs.cancel}, "occurrence-cancel"),
    path(f"{_ONE}undo/", occurrence.apply, {"change": one_offs.undo_change}, "occurrence-undo"),
    path(f"{_ONE}missed/<uuid:client_id>/", occurrence.missed, name="occurrence-missed"),
    path("schedule/absences/<uuid:participant_id>/undo/", occurrence.undo, name="absence-undo"),
    path("schedule/<day:day>/close/", calendar.close_day, name="close-day"),
    path("schedule/closures/", calendar.closures, name="closures"),
    path("schedule/closures/year/", calendar.bring_in, name="calendar-year"),
    path("schedule/closures/clear/", calendar.remove_year, name="calendar-clear"),
    path("schedule/closures/absences/", calendar.absence_rule, name="absence-rule"),
    path(f"{_CLOSURE}remove/", calendar.remove, name="closure-remove"),
    path(f"{_CLOSURE}missed/", calendar.record_missed, name="closure-missed"),
    path(f"{_CLOSURE}holiday/", calendar.make_holiday, name="closure-holiday"),
    path("minutes/", mandates.for_caseload, name="minutes"),
    path("clients/<uuid:client_id>/mandates/", mandates.for_child, name="mandates"),
    path("clients/<uuid:client_id>/mandates/add/", mandates.add, name="mandate-add"),
    path("mandates/<uuid:mandate_id>/", mandates.edit, name="mandate-edit"),
    path("mandates/<uuid:mandate_id>/end/", mandates.end, name="mandate-end"),
    path("mandates/<uuid:mandate_id>/remove/", mandates.remove, name="mandate-remove"),
]
