# The values come from k8s.py, and `labels` and `annotations` from inspect-k8s-sandbox.
# A bare pod that never restarts: an episode that lost its state must fail, not carry on.
apiVersion: v1
kind: Pod
metadata:
  name: contractbench-{{ .Release.Name }}
  labels:
    app.kubernetes.io/name: contractbench
    app.kubernetes.io/instance: {{ .Release.Name | quote }}
    inspect/service: default
    {{- range $name, $value := .Values.labels }}
    {{ $name }}: {{ $value | quote }}
    {{- end }}
  annotations:
    {{- range $name, $value := .Values.annotations }}
    {{ $name }}: {{ $value | quote }}
    {{- end }}
spec:
  restartPolicy: Never
  terminationGracePeriodSeconds: 1
  activeDeadlineSeconds: {{ .Values.activeDeadlineSeconds | int }}
  shareProcessNamespace: false
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext:
    runAsUser: 0
    runAsGroup: 0
    seccompProfile: {type: RuntimeDefault}
  nodeSelector: {{ toJson .Values.nodeSelector }}
  tolerations: {{ toJson .Values.tolerations }}
  imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
  {{- with .Values.runtimeClassName }}
  runtimeClassName: {{ quote . }}
  {{- end }}
  {{- if .Values.cutNetwork }}
  # A cluster accepts a NetworkPolicy even when nothing in it enforces one.
  initContainers:
    - name: cut-network
      # The last image is the server's, which is sure to have Python.
      image: {{ (last .Values.containers).image | quote }}
      command:
        - python3
        - -I
        - -c
        - |
          import fcntl, socket, struct
          SIOCSIFFLAGS = 0x8914
          for _, name in socket.if_nameindex():
              if name != "lo":
                  fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", name.encode(), 0))
      terminationMessagePolicy: FallbackToLogsOnError
      resources: {{ toJson .Values.resources }}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL], add: [NET_ADMIN]}
  {{- end }}
  containers:
    {{- range .Values.containers }}
    - name: {{ .name }}
      image: {{ .image | quote }}
      # Process 1 has to reap orphans, or a server that died would still seem to be there.
      command: [bash, -c, "while :; do sleep infinity & wait; done"]
      env: [{name: {{ $.Values.marker }}, value: "1"}]
      resources: {{ toJson $.Values.resources }}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {drop: [NET_RAW]}
      {{- with .emptyWorkdir }}
      workingDir: {{ . }}
      {{- end }}
      volumeMounts:
        # The containers of a pod would otherwise have this folder in common.
        - {name: {{ .name }}-shm, mountPath: /dev/shm}
        {{- with .emptyWorkdir }}
        - {name: workdir, mountPath: {{ . }}}
        {{- end }}
    {{- end }}
  volumes:
    {{- range .Values.containers }}
    - {name: {{ .name }}-shm, emptyDir: {medium: Memory}}
    {{- if .emptyWorkdir }}
    - {name: workdir, emptyDir: {}}
    {{- end }}
    {{- end }}
