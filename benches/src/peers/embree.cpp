// Embree behind a C interface. A segment runs from `start` to `start + along * limit`.

#include <cstring>
#include <embree3/rtcore.h>

static RTCRay segment(const float *start, const float *along, float limit) {
    return {start[0], start[1], start[2], 0, along[0], along[1], along[2], 0, limit, ~0u, 0, 0};
}

extern "C" RTCScene embree_new(const float *corners, size_t triangles) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    void *vertices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, 3 * triangles);
    std::memcpy(vertices, corners, 36 * triangles);
    void *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, triangles);
    for (unsigned corner = 0; corner < 3 * triangles; corner++) static_cast<unsigned *>(indices)[corner] = corner;
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcCommitScene(scene);
    // The scene keeps both alive.
    rtcReleaseGeometry(mesh);
    rtcReleaseDevice(device);
    return scene;
}

extern "C" bool embree_is_clear(RTCScene scene, const float *start, const float *along, float limit) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRay ray = segment(start, along, limit);
    rtcOccluded1(scene, &context, &ray);
    return ray.tfar >= 0;
}

extern "C" float embree_first_hit(RTCScene scene, const float *start, const float *along) {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    RTCRayHit query = {segment(start, along, 1), {}};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &context, &query);
    return query.ray.tfar;
}
