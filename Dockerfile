# Any Debian-based image with Python 3.11 or later will do.
ARG BASE_IMAGE=python:3.12-slim

FROM ${BASE_IMAGE} AS requirements
COPY pyproject.toml requirements.lock /src/
RUN python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
    </src/pyproject.toml >/src/requirements.txt

# This stage stays cached until the dependencies themselves change.
FROM ${BASE_IMAGE} AS dependencies
ENV PATH=/opt/inkloop/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY --from=requirements /src/requirements.txt /src/requirements.lock /opt/
# Pods cannot cache bytecode, so the standard library's is compiled here. pip compiles the rest.
RUN python -m venv /opt/inkloop \
 && python -m compileall -q -x '/(tests?|site-packages)/' "$(python -c 'import os; print(os.path.dirname(os.__file__))')" \
 && pip install --requirement /opt/requirements.txt --constraint /opt/requirements.lock

FROM dependencies AS build
COPY . /src
RUN pip install --no-deps --prefix /installed /src

FROM dependencies
RUN useradd --system --non-unique --uid 999 --home-dir /tmp inkloop
COPY --from=build /installed /opt/inkloop
ENV PYTHONUNBUFFERED=1 INKLOOP_HOST=0.0.0.0
USER 999
WORKDIR /tmp
ENTRYPOINT ["inkloop"]
