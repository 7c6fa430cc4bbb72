# One image for API nodes and workers. Build from the repository's root: docker build -f deploy/Dockerfile .

FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/croupier UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source

# Dependencies get a layer of their own, which a change to the code leaves alone.
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --frozen --no-default-groups --no-install-project
COPY engine engine
COPY events events
COPY services services
COPY clients/js/src clients/js/src
RUN uv sync --frozen --no-default-groups --no-editable

FROM python:3.14-slim
# A new volume takes its owner and mode from the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home croupier && install -d -o croupier -m 700 /archive
COPY --from=build /opt/croupier /opt/croupier
ENV PATH=/opt/croupier/bin:$PATH
USER 10001
EXPOSE 8000
ENTRYPOINT ["croupier"]
CMD ["api", "--host", "0.0.0.0"]
