from crashboard.search.issues import parse_query, search


def find_issues(project, query, sort="", user=None):
    return search(project, parse_query(query), user).sorted_by(sort)
