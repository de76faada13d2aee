<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/agoge/Agoge">
    <file>data/agoge.lang</file>
    <file alias="style.css">data/style.css</file>
  </gresource>
  <gresource prefix="/org/agoge/Agoge/icons/scalable/actions">
    <file alias="agoge-build-symbolic.svg">data/icons/agoge-build-symbolic.svg</file>
    <file alias="agoge-check-symbolic.svg">data/icons/agoge-check-symbolic.svg</file>
    <file alias="agoge-device-symbolic.svg">data/icons/agoge-device-symbolic.svg</file>
    <file alias="agoge-live-symbolic.svg">data/icons/agoge-live-symbolic.svg</file>
    <file alias="org.agoge.Agoge.svg">data/icons/org.agoge.Agoge.svg</file>
  </gresource>
</gresources>
