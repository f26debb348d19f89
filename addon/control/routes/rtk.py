"""RTK's routes: the catalogue of filters, a trial on one output, and saved raw output."""

from tersewire.addon.control.routing import Routes

routes = Routes()
