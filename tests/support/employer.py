"""A small employer's pages, with no JobPosting."""

DUTIES = """<p>We are looking for a {title} to join our workshop, where you will work with a crew of twelve.</p>
<h3>Responsibilities</h3><ul><li>Keep to drawings and to the plan</li><li>Look after the tools of a {title}</li></ul>
<h3>Requirements</h3><ul><li>Three years of experience in the trade</li><li>A licence to drive a forklift</li></ul>"""


def framed(main, title="Careers"):
    return f"""<html><head><title>{title} | Kestrel Marine</title></head><body class="has-sidebar">
<div class="top-menu"><a href="/">Home</a> <a href="/about">About</a> <a href="/jobs">Careers</a></div>
<div class="page">{main}</div>
<div class="strip"><p>Kestrel Marine has built and mended working boats on the same slipway since 1952.</p></div>
<div id="cookie-bar"><p>We use cookies to learn how this site is used, and to improve your experience of it.</p></div>
<footer>© Kestrel Marine. All rights reserved.</footer></body></html>"""


def ad_page(title="Welder", facts="<p><b>Location:</b> Fremantle, WA</p>", after="", box="entry"):
    return framed(f'<h1>{title}</h1>{facts}<div class="{box}">{DUTIES.format(title=title)}{after}</div>', title)


def list_page(links):
    rows = "".join(f'<li class="vacancy"><a href="{href}">{title}</a></li>' for href, title in links.items())
    return framed(f"<h1>Careers</h1><ul>{rows}</ul>")
