FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/crashboard
COPY . /src
# Only this file pins the extras too. As a constraint, it installs nothing by itself.
RUN /opt/crashboard/bin/pip install --no-cache-dir -c /src/requirements-dev.txt "/src[oidc,redis,s3]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home crashboard && install -d -o crashboard -m 700 /data
COPY --from=build /opt/crashboard /opt/crashboard
ENV PATH=/opt/crashboard/bin:$PATH CRASHBOARD_DATA=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["crashboard"]
CMD ["serve", "--host", "0.0.0.0"]
