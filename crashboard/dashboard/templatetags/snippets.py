import textwrap
from dataclasses import dataclass

from django import template
from django.template import Context, NodeList
from django.template.base import Parser, Token
from django.template.loader import render_to_string

register = template.Library()


@dataclass(eq=False)
class SnippetNode(template.Node):
    nodelist: NodeList

    def render(self, context: Context) -> str:
        # The code is escaped as a whole, with its own angle brackets, where it is shown.
        code = self.nodelist.render(Context(context.flatten(), autoescape=False))
        return render_to_string("partials/snippet.html", {"text": textwrap.dedent(code).strip()})


@register.tag
def snippet(parser: Parser, token: Token) -> SnippetNode:
    """Show what stands before `{% endsnippet %}` as code, with a button that copies it."""
    nodelist = parser.parse(("endsnippet",))
    parser.delete_first_token()
    return SnippetNode(nodelist)
