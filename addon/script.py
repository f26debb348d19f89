from tersewire.addon.proxy.addons import addons as _addons

addons = _addons()
