"""Providers' formats. Nothing outside this folder knows the shape of a request, a reply or a stream event."""
