FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/openlatch \
    && /opt/openlatch/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home openlatch && install -d -m 0700 -o openlatch -g openlatch /data
COPY --from=build /opt/openlatch /opt/openlatch
ENV PATH=/opt/openlatch/bin:$PATH OPENLATCH_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["openlatch"]
CMD ["serve", "--host", "0.0.0.0"]
