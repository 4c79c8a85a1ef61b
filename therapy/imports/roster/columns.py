"""Which column of a roster holds what.

A header counts only if all of it is known. That is what keeps "Parent first name", "Teacher ID"
and "School ID" from being taken for the child's.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from therapy.clients.models import Client
from therapy.clients.names import fold
from therapy.imports.identity import LOCAL
from therapy.imports.sheet import by_rank

NAME_FIELDS = ("given_name", "family_name", "full_name")
MORE_IDS = "id_"  # followed by the position of each column
# How the fields of a child's goals and mandates begin.
GOAL_FIELDS = (
    *("goal_", "title_", "objective_", "criteria_", "baseline_", "deadline_"),
    *("starts_on", "due_on"),
)
MANDATE_FIELDS = ("minutes_", "frequency_", "service_", "from_", "until_")
PLAN_FIELDS = (*GOAL_FIELDS, *MANDATE_FIELDS)

# Best first, in the form that `_key` gives: "*" stands for "student", "child" and the like.
_SYNONYMS = {
    "external_id": """
        externalid schoolorclinicid *id sisid localid *number *idnumber localidnumber sisnumber
        mrn medicalrecordnumber lasid districtid *uniqueid *code *identifier permid recordnumber
        chartnumber admissionnumber casenumber sourcedid id idnumber uniqueid identifier userid
        personid upn stateid stateidnumber statenumber sasid ssid usernumber otherid seisid
        localidentifier stateidentifier statewideid statewideidentifier usermasteridentifier
        permanentid""",
    "given_name": "firstname givenname givennames forename forenames first given fname namefirst",
    "family_name": "lastname familyname surname lastsurname last family lname namelast",
    "full_name": """
        fullname name lastfirst lastfirstname lastnamefirstname namelastfirst lastfirstmiddle
        lastfirstmi firstlast firstlastname firstnamelastname namefirstlast firstandlastname
        names displayname *""",
    "birth_date": "birthdate dateofbirth dob birthday birthdt bdate born datebirth",
    "role": "role roles userrole primaryrole rolename usertype persontype",
    "preferred_name": "preferredname preferredfirstname preferredgivenname nickname goesby knownas",
    "pronouns": "pronouns preferredpronouns pronoun",
    "school": "school schoolname currentschool schoolofattendance attendingschool campus building",
    "grade": "grade gradelevel currentgrade grades yeargroup gr",
    "teacher": "teacher teachername classroomteacher homeroomteacher classteacher",
    "diagnosis": "diagnosis primarydiagnosis medicaldiagnosis diagnoses dx",
    "precautions": "precautions precaution medicalalerts medicalalert",
    "dominant_hand": "dominanthand handdominance handedness",
    "review_on": "reviewon",
    "reevaluation_on": "reevaluationon",
    "reports_every_ten_days": "reportseverytendays",
    "archived_at": "archivedat archivedon",
    "uuid": "uuid",
    "other_ids": "otherids",
    "language": """
        homelanguage languageathome languagespokenathome primaryhomelanguage familylanguage
        parentlanguage preferredlanguage primarylanguage nativelanguage language""",
    "other_language": "otherlanguage otherhomelanguage",
    "medicaid_id": "medicaidid medicaidnumber medicaididnumber medicaidmemberid",
    "case_manager": "casemanager casemanagername iepcasemanager casemgr casecarrier",
    "parent": """
        parentguardian parentorguardian parentguardianname parentsguardians parent parents
        parentname parentnames guardian guardians guardianname parentguardian1 parent1 parent1name
        guardian1""",
}
_MEANINGS = {
    key: (field, rank) for field, keys in _SYNONYMS.items() for rank, key in enumerate(keys.split())
}
# A bare "IEP date" or "Evaluation date" is that of the last one. "+" stands for "next" or "due".
_DUE_DATES = {
    "review_on": r"(annual|iep|plan|ard)*review|\+(annual|iep|plan|ard?|meeting)+",
    "reevaluation_on": r"(3year|3yr|threeyear|triennial)?reeval(uation)?|triennial(review)?"
    r"|(3year|threeyear|triennial|\+(eligibility)?)eval(uation)?"
    r"|\+(tri|3year|3yr|etr|eligibility)|reassessment",
}
_AHEAD = "next|due|deadline"
_ISSUERS = {
    "state": "state|sasid|ssid|upn",
    "seis": "seis",
    "sourced": "sourced",
    "medical": "mrn|medical|chart",
}
_THE_CHILD = re.compile(r"(?:of)?(?:student|^stu(?!d)|child(?:ren)?|client|patient|pupil|learner)")
_CHILD_ROLE = re.compile(r"\b(student|pupil|learner|child|client|patient)s? *($|[,;|])", re.I)
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\b(mm?|dd?|yyyy)[/.-](mm?|dd?)[/.-](y+|dd)\b")
_SOMEONE_ELSE = re.compile(
    r"parent|guardian|mother|father|mom|dad|carer|caregiver|contact|emergency|sibling|teacher"
    r"|staff|therapist|provider|doctor|school"
)


def rank_columns(headers: Sequence[str]) -> dict[str, list[int]]:
    """For each field, the positions of the columns that could hold it, best first."""
    return by_rank([*map(_meaning, headers)])


def header_score(cells: Sequence[str]) -> int:
    fields = rank_columns(cells)
    return len(fields) if any(field in fields for field in NAME_FIELDS) else 0


def lists_users(headers: Sequence[str]) -> bool:
    """Whether the file lists accounts, with nothing to say that they are children's."""
    keys = {_key(header) for header in headers}
    accounts = keys & {"sourcedid", "username", "userid", "enableduser", "password"}
    return bool(accounts) and not any("*" in key for key in keys)


def is_our_export(headers: Sequence[str]) -> bool:
    """Another program's "uuid" is not Deftdeck's."""
    return {"externalid", "givenname", "uuid"} <= {_key(header) for header in headers}


@lru_cache(maxsize=64)
def issuer(header: str) -> str:
    """Who gives out the IDs in a column."""
    return next((name for name, words in _ISSUERS.items() if re.search(words, _key(header))), LOCAL)


def is_child_role(role: str) -> bool:
    return bool(_CHILD_ROLE.search(role))


def puts_family_name_first(header: str) -> bool:
    return bool(re.search(r"(last|family|surname).*(first|given)", header, re.IGNORECASE))


def label(field: str) -> str:
    own = {
        "full_name": _("full name"),
        "role": _("role"),
        MORE_IDS: _("another ID"),
        "reports_every_ten_days": _("report every ten treatment days"),
        "archived_at": _("discharged on"),
        "uuid": _("Deftdeck’s own ID"),
    }
    return str(capfirst(own.get(field) or getattr(Client, field).field.verbose_name))


def labels() -> dict[str, str]:
    return {field: label(field) for field in (*_SYNONYMS, MORE_IDS)}


def _meaning(header: str) -> tuple[str, float] | None:
    key = _key(header)
    if key in _MEANINGS:
        return _MEANINGS[key]
    event, is_ahead = re.sub(rf"date(of)?|{_AHEAD}|\*", "", key), re.search(_AHEAD, key)
    for field, words in _DUE_DATES.items():
        if re.fullmatch(words, event) or (is_ahead and re.fullmatch(words, f"+{event}")):
            return field, 1 if is_ahead else 2
    if "*" not in key:
        return None
    for rest in (key.replace("*s", "", 1), key.replace("*", "", 1)):
        if rest in _MEANINGS:
            field, rank = _MEANINGS[rest]
            # "Student first name" beats a bare "First name", which may be a parent's.
            return field, rank if field == "external_id" else rank - 100
    return None


def _key(header: str) -> str:
    text = fold(header[:200].replace("_", " "))
    # "DOB (mm/dd/yyyy)" is a birth date, but "Name (parent)" is no child's name.
    text = _ASIDE.sub(lambda aside: aside[0] if _SOMEONE_ELSE.search(aside[0]) else "", text)
    key = re.sub(r"[^a-z0-9]|legal", "", text.replace("#", "number"))
    key = re.sub(r"(no|num|nbr|nr)$", "number", key)
    return _THE_CHILD.sub("*", key)
