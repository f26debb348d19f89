from tersewire.addon.cache.simulated import SimulatedCache
from tersewire.addon.wire.usage import Usage


def request(blocks, **mark):
    content = [{"type": "text", "text": f"block {number}"} for number in range(blocks)]
    content[-1]["cache_control"] = {"type": "ephemeral", **mark}
    return {"model": "claude-sonnet-4-5", "messages": [{"role": "user", "content": content}]}


def test_a_prefix_is_read_until_its_lifetime_has_passed_without_use():
    cache = SimulatedCache(lambda block: 1000)
    assert cache.usage(request(1), 0) == Usage(input=1000)
    assert cache.usage(request(2), 0) == Usage(cache_write=2000)
    assert cache.usage(request(3), 299) == Usage(cache_read=2000, cache_write=1000)
    assert cache.usage(request(4, ttl="1h"), 599) == Usage(cache_write_1h=4000)
    assert cache.usage(request(5, ttl="1h"), 4000) == Usage(cache_read=4000, cache_write_1h=1000)
    assert cache.usage(request(26, ttl="1h"), 4001) == Usage(cache_write_1h=26000)
