# From the top of the repository:
#   docker build -f examples/cluster/Dockerfile -t harbor.example.org/lab/hornbeam:0.1.0 .
# The hosts need NVIDIA's driver 580 or later. pip's PyTorch brings the CUDA libraries that it was
# built for, and the module shares a process with them, so change these two together.
ARG CUDA=13.0.3
ARG TORCH=2.13.0

FROM nvidia/cuda:${CUDA}-devel-ubuntu24.04 AS build
ARG CUDA
ARG TORCH
# The distribution's release fixes the versions, and pinned ones would vanish with its updates.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends \
      cmake ninja-build python3-dev python3-venv \
      zlib1g-dev libxtensor-dev libprotozero-dev nlohmann-json3-dev libcli11-dev libfmt-dev \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY CMakeLists.txt LICENSE README.md pyproject.toml ./
COPY cmake cmake
COPY include include
COPY examples examples
# pyproject.toml has the bounds. Determined wants the version of its master.
# hadolint ignore=DL3013
RUN python3 -m venv /opt/hornbeam \
    && /opt/hornbeam/bin/pip install --no-cache-dir \
      --config-settings cmake.define.HORNBEAM_CUDA=ON '.[cluster,wandb]' "torch==${TORCH}" \
    && /opt/hornbeam/bin/pip install --no-cache-dir determined==0.38.1 \
    && /opt/hornbeam/bin/python -c "import torch; cuda = torch.version.cuda; \
assert '${CUDA}'.startswith(f'{cuda}.'), f'PyTorch is built for CUDA {cuda}, not ${CUDA}'"

FROM nvidia/cuda:${CUDA}-runtime-ubuntu24.04
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends python3 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/hornbeam /opt/hornbeam
# Determined would otherwise run `pip install --user` at each start, which fails in a virtual
# environment.
ENV PATH=/opt/hornbeam/bin:$PATH \
    DET_SKIP_PIP_INSTALL=1 \
    RAY_USAGE_STATS_ENABLED=0 \
    WANDB_ERROR_REPORTING=false
CMD ["hornbeam-train", "--help"]
