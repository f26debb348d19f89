# A replica of a team's server. See docs/teams.md.
FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/tersewire && /opt/tersewire/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.13-slim
COPY --from=build /opt/tersewire /opt/tersewire
# With a database, the data folder holds nothing that must outlive the container.
ENV PATH=/opt/tersewire/bin:$PATH HOME=/tmp TERSEWIRE_DATA_DIR=/tmp/tersewire
USER 1000
WORKDIR /tmp
EXPOSE 8080 20128
ENTRYPOINT ["tersewire"]
CMD ["serve", "--listen=0.0.0.0", "--tls-cert=/run/secrets/tls.crt", "--tls-key=/run/secrets/tls.key", "--ca=/run/secrets/team-ca.pem"]
