# From the root of a clone:
#   docker build -f docker/Dockerfile -t fallax .
#   docker build -f docker/Dockerfile -t fallax:cuda --target cuda .

FROM python:3.14-slim-bookworm AS base
ENV PATH=/opt/fallax/bin:$PATH

FROM base AS build-cpu
# Debian removes superseded versions, so a pinned one would break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends g++ \
    && rm -rf /var/lib/apt/lists/* \
    && python -m venv /opt/fallax
# hnswlib would otherwise be compiled for this processor, and crash on an older one.
ENV HNSWLIB_NO_NATIVE=1
WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[bot,cluster]"

FROM build-cpu AS build-cuda
# The CUDA libraries are wheels. The NVIDIA Container Toolkit brings the host's driver.
RUN pip install --no-cache-dir --constraint constraints.txt ".[gpu]"

FROM base AS runtime
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /data fallax \
    && install --directory --owner fallax --group fallax --mode 700 /data
USER 10001:10001
ENV FALLAX_HOME=/data PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8377
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
    CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8377/health', trust_env=False).raise_for_status()"]
ENTRYPOINT ["fallax"]
CMD ["serve", "--host", "0.0.0.0"]

FROM runtime AS cuda
COPY --from=build-cuda /opt/fallax /opt/fallax
# With "auto", a container that was given no GPU would quietly use the CPU.
ENV FALLAX_DEVICE=cuda NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Last, so that it is the default.
FROM runtime AS cpu
COPY --from=build-cpu /opt/fallax /opt/fallax
