# From the repository's root: docker build -f deploy/Dockerfile -t condorbot .
FROM python:3.11-slim-bookworm AS build
WORKDIR /src
COPY pyproject.toml README.md ./
COPY knowledge knowledge
COPY classifiers classifiers
COPY bot bot
RUN python -m venv /opt/condorbot && /opt/condorbot/bin/pip install --no-cache-dir '.[postgres]'

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /var/lib/condorbot --shell /usr/sbin/nologin condorbot \
    && install -d -o condorbot -g condorbot -m 700 /var/lib/condorbot /var/cache/condorbot
COPY --from=build /opt/condorbot /opt/condorbot
ENV PATH=/opt/condorbot/bin:$PATH \
    CONDORBOT_DATA_DIR=/var/lib/condorbot \
    CONDORBOT_CACHE_DIR=/var/cache/condorbot \
    CONDORBOT_SMTP_HOST=0.0.0.0 \
    CONDORBOT_HTTP_HOST=0.0.0.0 \
    CONDORBOT_LOG_FORMAT=json
USER 10001:10001
WORKDIR /var/lib/condorbot
# Builds the model, so that a container starts in seconds.
RUN echo 'Why is my job idle?' | condorbot diagnose - > /dev/null
VOLUME /var/lib/condorbot
EXPOSE 8024 8025 8080
HEALTHCHECK --start-period=2m CMD ["python", "-c", "from http.client import HTTPConnection as C; c = C('127.0.0.1', 8080); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["condorbot"]
CMD ["serve"]
