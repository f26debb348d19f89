from tersewire.addon import hooks

addons = hooks.addons()
