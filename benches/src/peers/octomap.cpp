// OctoMap behind a C interface.

#include <octomap/octomap.h>

extern "C" octomap::OcTree *octomap_new(double voxel) { return new octomap::OcTree(voxel); }

extern "C" void octomap_free(octomap::OcTree *tree) { delete tree; }

// The discretised insert, which merges the ends that share a voxel.
extern "C" void octomap_insert(octomap::OcTree *tree, const float *eye, const float *ends, size_t count, double range) {
    octomap::Pointcloud cloud;
    cloud.reserve(count);
    for (const float *end = ends; end < ends + 3 * count; end += 3) cloud.push_back(end[0], end[1], end[2]);
    tree->insertPointCloud(cloud, octomap::point3d(eye[0], eye[1], eye[2]), range, false, true);
}

extern "C" bool octomap_knows(const octomap::OcTree *tree, const float *point) {
    return tree->search(point[0], point[1], point[2]) != nullptr;
}
