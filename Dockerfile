# linux/amd64 and linux/arm64. docs/containers.md has the commands, and the variant for Jetson.

# Any image with Python 3.14, or a Debian or Ubuntu whose python3 is that version.
ARG BASE=docker.io/library/python:3.14-slim-trixie

FROM ${BASE} AS python
RUN python3 -c "import ensurepip" 2>/dev/null || { apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*; }

FROM python AS build
ENV PATH=/opt/seatwise/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
# A wheel's address, to take the place of the onnxruntime that uses only the CPU.
ARG ONNXRUNTIME=
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY service service
# Model files that lie in models/ are used; the others come from the hub. Both are hash-checked.
COPY models models
RUN python3 -m venv /opt/seatwise/venv \
    && pip install --quiet --only-binary :all: --constraint constraints.txt ".[cluster]" \
    && if [ -n "$ONNXRUNTIME" ]; then \
        pip uninstall --yes onnxruntime && pip install --no-deps "$ONNXRUNTIME"; fi \
    && SEATWISE_MODELS=models seatwise models fetch --to /opt/seatwise/models

FROM python
RUN useradd --uid 10001 --user-group --groups video --home-dir /data --no-create-home seatwise \
    && install -d -o seatwise -g seatwise -m 700 /data
COPY --from=build /opt/seatwise /opt/seatwise
ENV PATH=/opt/seatwise/venv/bin:$PATH SEATWISE_MODELS=/opt/seatwise/models HF_HUB_OFFLINE=1 \
    XDG_CACHE_HOME=/data/.cache
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8800 8801 8890
HEALTHCHECK --interval=30s --timeout=15s --start-period=2m CMD ["seatwise", "health"]
ENTRYPOINT ["seatwise"]
CMD ["serve"]
