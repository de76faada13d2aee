<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/agoge/Agoge">
    <file>data/agoge.lang</file>
    <file alias="style.css">data/style.css</file>
  </gresource>
  <gresource prefix="/org/agoge/Agoge/icons/scalable/actions">
    <file alias="agoge-back-into-symbolic.svg">data/icons/agoge-back-into-symbolic.svg</file>
    <file alias="agoge-back-out-symbolic.svg">data/icons/agoge-back-out-symbolic.svg</file>
    <file alias="agoge-back-over-symbolic.svg">data/icons/agoge-back-over-symbolic.svg</file>
    <file alias="agoge-build-symbolic.svg">data/icons/agoge-build-symbolic.svg</file>
    <file alias="agoge-check-symbolic.svg">data/icons/agoge-check-symbolic.svg</file>
    <file alias="agoge-debug-symbolic.svg">data/icons/agoge-debug-symbolic.svg</file>
    <file alias="agoge-device-symbolic.svg">data/icons/agoge-device-symbolic.svg</file>
    <file alias="agoge-fill-symbolic.svg">data/icons/agoge-fill-symbolic.svg</file>
    <file alias="agoge-live-symbolic.svg">data/icons/agoge-live-symbolic.svg</file>
    <file alias="agoge-pair-symbolic.svg">data/icons/agoge-pair-symbolic.svg</file>
    <file alias="agoge-profile-symbolic.svg">data/icons/agoge-profile-symbolic.svg</file>
    <file alias="agoge-step-into-symbolic.svg">data/icons/agoge-step-into-symbolic.svg</file>
    <file alias="agoge-step-out-symbolic.svg">data/icons/agoge-step-out-symbolic.svg</file>
    <file alias="agoge-step-over-symbolic.svg">data/icons/agoge-step-over-symbolic.svg</file>
    <file alias="agoge-to-cursor-symbolic.svg">data/icons/agoge-to-cursor-symbolic.svg</file>
    <file alias="org.agoge.Agoge.svg">data/icons/org.agoge.Agoge.svg</file>
  </gresource>
</gresources>
